subdir('client/c')
