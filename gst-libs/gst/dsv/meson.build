api_lib = shared_library('gstdsv-1.0', 'gstdsvmessage.cpp', 'gstdsvmeta.cpp',
  include_directories: libs_include,
  dependencies: gst_dep,
  gnu_symbol_visibility: 'hidden',
  soversion: 0,
  install: true)
api_dep = declare_dependency(
  link_with: api_lib, include_directories: libs_include, dependencies: gst_dep)

install_headers('dsv.h', 'gstdsvmessage.h', 'gstdsvmeta.h', subdir: 'gstreamer-1.0/gst/dsv')
import('pkgconfig').generate(api_lib,
  name: 'gstreamer-dsv-1.0',
  description: 'The buffer meta and bus messages of the dsv elements',
  subdirs: 'gstreamer-1.0',
  requires: 'gstreamer-1.0')
