programs = ['flow', 'layout']
libraries = [diagram_dep]
