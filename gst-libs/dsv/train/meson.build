# Only the command links this: the plugin needs neither library.
training_deps = [
  science_dep,
  cpp.find_library('linear', has_headers: 'linear.h'),
  dependency('gdk-pixbuf-2.0', include_type: 'system'),
]
training_dep = declare_dependency(
  link_with: static_library('dsv-training',
    'images.cpp',
    'mining.cpp',
    'people.cpp',
    'svm.cpp',
    'train_c4.cpp',
    'train_hoglbp.cpp',
    dependencies: training_deps),
  dependencies: training_deps)
