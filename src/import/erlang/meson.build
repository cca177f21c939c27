import_sources += files(
)
