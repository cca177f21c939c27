programs = ['arranger', 'borrower', 'capture', 'order', 'pairing', 'queues', 'table']
libraries = [analysis_dep, import_dep, tsan_shim_dep]
