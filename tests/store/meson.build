programs = ['capture', 'order', 'order-worker', 'pairing', 'queues', 'spill', 'spool-loader', 'table']
libraries = [analysis_dep, import_dep, tsan_shim_dep]
