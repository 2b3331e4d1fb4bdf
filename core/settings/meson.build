settings_sources = files(
)
