seqview_demo = executable('seqview-demo', 'demo.c', 'restaurant.c', 'transfer.c',
  dependencies: seqview_client_dep,
)
