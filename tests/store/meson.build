programs = ['order', 'pairing', 'queues', 'table']
libraries = [view_dep]
