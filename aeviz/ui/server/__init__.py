"""What all features stand on: settings, tasks, the cache and requests. `app.create_app` puts them together."""
