programs = ['flow', 'layout', 'painter']
libraries = [diagram_dep]
