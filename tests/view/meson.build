programs = ['folding', 'rows', 'search', 'spans', 'time-axis', 'view-spec']
libraries = [view_dep]
