matio_dep = dependency('matio', include_type: 'system')

# Libraries that are slow to load stay out of the plugin and the command: see support/module.h.
module_parts = {
  'download': {'sources': 'download.cpp', 'dependencies': dependency('libcurl', version: '>= 7.85')},
  'matlab': {'sources': 'matlab.cpp', 'dependencies': matio_dep},
  'opencv': {'sources': 'opencv_network.cpp', 'dependencies': opencv_deps['dnn']},
  'opencv-trackers': {'sources': 'opencv_trackers.cpp', 'dependencies': opencv_deps['tracking']},
}

# Neither its makers' archives nor conda's packages always have a pkg-config file that works.
onnxruntime_prefix = get_option('onnxruntime_prefix')
if onnxruntime_prefix == ''
  onnxruntime_dep = dependency('libonnxruntime', version: '>= 1.17',
    required: get_option('onnxruntime'), include_type: 'system')
  onnxruntime_rpath = ''
else
  onnxruntime_rpath = onnxruntime_prefix / 'lib'
  onnxruntime_dep = cpp.find_library('onnxruntime', dirs: onnxruntime_rpath,
    required: get_option('onnxruntime'))
  if onnxruntime_dep.found()
    onnxruntime_headers = []
    foreach folder : ['include', 'include/onnxruntime', 'include/onnxruntime/core/session']
      onnxruntime_headers += '-isystem' + onnxruntime_prefix / folder
    endforeach
    onnxruntime_dep = declare_dependency(
      dependencies: onnxruntime_dep, compile_args: onnxruntime_headers)
  endif
endif
if onnxruntime_dep.found()
  module_parts += {'onnxruntime': {
    'sources': 'onnxruntime_network.cpp', 'dependencies': onnxruntime_dep, 'rpath': onnxruntime_rpath}}
endif

modules = []
foreach name, part : module_parts
  modules += shared_module('dsv-' + name, part['sources'],
    dependencies: [science_dep, part['dependencies']],
    gnu_symbol_visibility: 'hidden',
    install_rpath: part.get('rpath', ''),
    install: true,
    install_dir: module_dir)
endforeach
alias_target('modules', modules)
