fs = import('fs')
embedded = configure_file(
  input: 'embedded.h.in',
  output: 'embedded.h',
  configuration: {
    'dsurvd': fs.read('../recipes/dsurvd.toml'),
    'quick': fs.read('../recipes/quick.toml'),
    'style': fs.read('report/report.css'),
    'script': fs.read('report/report.js'),
    'plugin_folder': get_option('libdir') / 'gstreamer-1.0',
  })

command_deps = [gst_helpers_dep, dependency('tomlplusplus', version: '>= 3')]
command_lib = static_library('dsv-command',
  'report/answer.cpp',
  'report/chart.cpp',
  'report/figures.cpp',
  'report/html.cpp',
  'report/quadrangle.cpp',
  'report/report.cpp',
  'report/samples.cpp',
  'report/table_text.cpp',
  'report/tables.cpp',
  'study/cell_score.cpp',
  'study/distortions.cpp',
  'study/job.cpp',
  'study/launch.cpp',
  'study/method.cpp',
  'study/plan.cpp',
  'study/probe.cpp',
  'study/process_pool.cpp',
  'study/provenance.cpp',
  'study/recipe.cpp',
  'study/results.cpp',
  'study/robustness.cpp',
  'study/running_line.cpp',
  'study/source.cpp',
  'study/spec.cpp',
  'study/store.cpp',
  'study/study.cpp',
  dependencies: command_deps)
command_dep = declare_dependency(
  link_with: command_lib, include_directories: '.', dependencies: command_deps)

dsv_command = executable('dsv',
  'cli/fetch.cpp',
  'cli/list.cpp',
  'cli/main.cpp',
  'cli/progress.cpp',
  'cli/run.cpp',
  'cli/score.cpp',
  'cli/train.cpp',
  dependencies: [command_dep, training_dep, dependency('CLI11')],
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
  install: true)
