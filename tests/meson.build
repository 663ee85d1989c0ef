wanted = get_option('tests')
gtest_dep = dependency('gtest', required: wanted, disabler: true)
gmock_dep = dependency('gmock', required: wanted, disabler: true)
rapidcheck_dep = cpp.find_library('rapidcheck', required: wanted, disabler: true)
benchmark_dep = dependency('benchmark', required: wanted, disabler: true)
harness_dep = dependency('gstreamer-check-1.0', required: wanted, disabler: true, include_type: 'system')
# Debian's own, which has Debian's modules, ahead of any other on the PATH.
python = find_program('/usr/bin/python3', 'python3', required: wanted, disabler: true)

test_env = {
  'DSV_COMMAND': dsv_command.full_path(),
  'DSV_DATA': meson.project_source_root() / '..' / 'shared' / 'data',
  'DSV_FOOTAGE': meson.project_build_root() / 'vtest.avi',
  'DSV_GRAPHS': meson.current_source_dir() / 'cli' / 'graphs',
  'DSV_MODEL_PATH': meson.project_source_root() / '..' / 'shared' / 'models',
  'GST_PLUGIN_PATH': plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'G_DEBUG': 'fatal-warnings',
  'PYTHONDONTWRITEBYTECODE': '1',
  'RC_PARAMS': 'seed=1 max_success=100',
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
}

opencv_dpm_dep = cpp.find_library('opencv_dpm', required: wanted, disabler: true)
support_deps = [opencv_dpm_dep, gst_helpers_dep, gst_video_dep, harness_dep, opencv_hog_dep, gtest_dep, gmock_dep]
support_dep = declare_dependency(
  link_with: static_library('dsv-test-support', 'support/harness.cpp', 'support/pictures.cpp', 'support/tracking.cpp',
    dependencies: support_deps),
  include_directories: '.',
  dependencies: support_deps)

unit_tests = executable('unit-tests',
  'support/main.cpp',
  'unit/detect/acf_test.cpp',
  'unit/detect/c4_test.cpp',
  'unit/detect/detectors_test.cpp',
  'unit/detect/dpm_test.cpp',
  'unit/detect/hog_test.cpp',
  'unit/detect/hoglbp_test.cpp',
  'unit/detect/layouts_test.cpp',
  'unit/detect/mat_models_test.cpp',
  'unit/detect/trained_test.cpp',
  'unit/distort/brightness_test.cpp',
  'unit/distort/defocus_test.cpp',
  'unit/distort/dim_light_test.cpp',
  'unit/distort/noise_test.cpp',
  'unit/image/image_test.cpp',
  'unit/image/separable_filter_test.cpp',
  'unit/labels/labels_test.cpp',
  'unit/labels/trajectory_test.cpp',
  'unit/metrics/metrics_test.cpp',
  'unit/metrics/tracking_test.cpp',
  'unit/support/files_test.cpp',
  'unit/track/bytetrack_test.cpp',
  'unit/track/struck_test.cpp',
  'unit/track/tld_test.cpp',
  'unit/train/train_test.cpp',
  dependencies: [support_dep, rapidcheck_dep, training_dep, matio_dep])
test('unit', unit_tests, env: test_env, depends: modules, protocol: 'gtest', timeout: 300)

element_tests = executable('element-tests',
  'elements/compress_test.cpp',
  'elements/detect_test.cpp',
  'elements/distortion_test.cpp',
  'elements/network_test.cpp',
  'elements/score_test.cpp',
  'elements/track_score_test.cpp',
  'elements/track_test.cpp',
  'elements/trackers_test.cpp',
  'support/main.cpp',
  dependencies: [support_dep, dependency('gstreamer-controller-1.0', include_type: 'system')])
test('elements', element_tests, env: test_env, depends: [plugin, modules], protocol: 'gtest', timeout: 300)

foreach name : ['study', 'launch_lines', 'own_detectors', 'docs', 'report', 'inputs', 'score',
    'score_tracks', 'fetch', 'train', 'tracker_study']
  test('cli-' + name, python,
    args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', files('cli' / 'test_' + name + '.py'),
      '--junitxml', meson.current_build_dir() / name + '.xml'],
    env: test_env, depends: [plugin, modules, dsv_command], timeout: 600)
endforeach

benchmark('elements',
  executable('element-benchmarks', 'bench/elements.cpp', dependencies: [support_dep, benchmark_dep]),
  env: test_env, depends: [plugin, modules], timeout: 600, verbose: true)
benchmark('bytetrack', python, args: files('bench/bytetrack.py'),
  env: test_env, depends: [plugin, modules, dsv_command], timeout: 600, verbose: true)
benchmark('study', python, args: files('bench/study.py'),
  env: test_env, depends: [plugin, modules, dsv_command], timeout: 3600, verbose: true)
benchmark('score', python, args: files('bench/score.py'),
  env: test_env, depends: dsv_command, timeout: 1200, verbose: true)
benchmark('tracker-accuracy',
  executable('tracker-accuracy', 'bench/tracker_accuracy.cpp', dependencies: support_dep),
  env: test_env, depends: [plugin, modules], timeout: 600, verbose: true)
benchmark('trackers',
  executable('tracker-benchmarks', 'bench/trackers.cpp',
    dependencies: [support_dep, opencv_deps['tracking']]),
  env: test_env, depends: plugin, timeout: 600, verbose: true)
benchmark('tracker-memory',
  executable('tracker-memory', 'bench/tracker_memory.cpp', dependencies: support_dep),
  env: test_env, depends: plugin, timeout: 3600, verbose: true)
