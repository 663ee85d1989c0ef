plugin = shared_module('gstdsv',
  'brightness.cpp',
  'common/boxes.cpp',
  'common/element.cpp',
  'common/filter.cpp',
  'common/marker.cpp',
  'common/output_guard.cpp',
  'common/property.cpp',
  'common/trail.cpp',
  'common/upstream.cpp',
  'common/video.cpp',
  'compress/codec_loop.cpp',
  'compress/coding_format.cpp',
  'compress/compress.cpp',
  'detect.cpp',
  'export.cpp',
  'noise.cpp',
  'plugin.cpp',
  'regions.cpp',
  'rgb.cpp',
  'score/score.cpp',
  'score/tally.cpp',
  'select.cpp',
  'truth.cpp',
  dependencies: [science_dep, gst_helpers_dep, gst_video_dep],
  gnu_symbol_visibility: 'hidden',
  install_rpath: '$ORIGIN/..',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')
plugin_dir = meson.current_build_dir()

development = environment()
development.prepend('GST_PLUGIN_PATH', plugin_dir)
meson.add_devenv(development)
