project('dsv', 'c', 'cpp',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=3'])

cpp = meson.get_compiler('cpp')

add_project_arguments(
  '-DDSV_VERSION="@0@"'.format(meson.project_version()),
  # A fused multiply-add rounds differently, and distorted pixels must not depend on the CPU.
  '-ffp-contract=off',
  '-Wshadow',
  '-Wno-missing-field-initializers',
  language: 'cpp')

gst_version = '>= 1.22'
gst_dep = dependency('gstreamer-1.0', version: gst_version, include_type: 'system')
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version, include_type: 'system')
glib_dep = dependency('glib-2.0', include_type: 'system')
fmt_dep = dependency('fmt', version: '>= 9')
json_dep = dependency('nlohmann_json')
threads_dep = dependency('threads')

# Debian has a pkg-config file only for the whole of OpenCV, which is many times what we use.
opencv_whole = dependency('opencv4', required: false, include_type: 'system')
opencv_deps = {}
foreach wanted : ['dnn', 'objdetect', 'tracking']
  opencv_libraries = [opencv_whole]
  if not opencv_whole.found()
    opencv_libraries = [declare_dependency(compile_args: ['-isystem', '/usr/include/opencv4'])]
    foreach module : ['core', 'imgproc', wanted] + (wanted == 'tracking' ? ['video'] : [])
      opencv_libraries += cpp.find_library('opencv_' + module)
    endforeach
  endif
  opencv_deps += {wanted: declare_dependency(dependencies: opencv_libraries)}
endforeach
opencv_hog_dep = opencv_deps['objdetect']

subdir('gst-libs')
subdir('plugins')
subdir('pipelines')
subdir('tests')
