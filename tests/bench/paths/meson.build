shared_module('slow_sync', 'slow_sync.c', name_prefix: '', override_options: ['b_sanitize=none'])
