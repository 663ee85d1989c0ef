highway_dep = declare_dependency(
  dependencies: dependency('libhwy', version: '>= 1.0.3'),
  compile_args: [
    # The kernels need vectors of several lanes even in the fallback. Tests cover it.
    '-DHWY_BROKEN_EMU128=0',
    # They also keep vectors in arrays, which sizeless vector types do not allow.
    '-DHWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)',
  ])

# Copying the weights at build time spares every process the loading of OpenCV.
hog_weights = custom_target(
  output: 'hog_weights.cpp',
  command: executable('print-hog-weights', 'detect/hog/print_weights.cpp',
    dependencies: [opencv_hog_dep, fmt_dep]),
  capture: true)

subdir('detect/trained')

module_dir = get_option('libdir') / 'dsv'
science_deps = [dependency('matio', include_type: 'system'), fmt_dep, glib_dep, json_dep, highway_dep, threads_dep, dependency('dl')]
science_lib = static_library('dsv-science',
  'detect/acf/acf.cpp',
  'detect/acf/cascade.cpp',
  'detect/acf/channels.cpp',
  'detect/acf/model.cpp',
  'detect/acf/pyramid.cpp',
  'detect/detectors.cpp',
  'detect/dpm/dpm.cpp',
  'detect/dpm/features.cpp',
  'detect/dpm/model.cpp',
  'detect/dpm/placement.cpp',
  'detect/dpm/pyramid.cpp',
  'detect/dpm/responses.cpp',
  'detect/mat_file.cpp',
  'detect/hog/hog.cpp',
  'detect/hog/window_scores.cpp',
  'detect/model_files.cpp',
  'detect/network/feed.cpp',
  'detect/network/layouts.cpp',
  'detect/network/network_detector.cpp',
  'detect/network/onnx_header.cpp',
  'detect/program/child_program.cpp',
  'detect/program/program_detector.cpp',
  'detect/scanning_detector.cpp',
  'detect/suppress.cpp',
  'distort/brightness.cpp',
  'distort/noise.cpp',
  'image/axis_filter.cpp',
  'image/band.cpp',
  'image/convert.cpp',
  'image/fidelity.cpp',
  'image/resize.cpp',
  'image/rgb_image.cpp',
  'image/rgb_rows.cpp',
  'image/separable_filter.cpp',
  'labels/box_writers.cpp',
  'labels/detection_file.cpp',
  'labels/frame_selection.cpp',
  'labels/mot.cpp',
  'labels/number_table.cpp',
  'labels/sequence_info.cpp',
  'labels/truth.cpp',
  'metrics/average_precision.cpp',
  'metrics/bootstrap.cpp',
  'metrics/detection_score.cpp',
  'metrics/matching.cpp',
  'metrics/miss_rate.cpp',
  'metrics/people_statistics.cpp',
  'metrics/stability.cpp',
  'support/files.cpp',
  'support/module.cpp',
  'support/text.cpp',
  hog_weights,
  trained_sources,
  cpp_args: '-DDSV_MODULES_FROM_BINDIR="@0@"'.format('..' / module_dir),
  include_directories: libs_include,
  dependencies: science_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true)
science_dep = declare_dependency(
  link_with: science_lib, include_directories: libs_include, dependencies: science_deps)

subdir('modules')
subdir('train')
