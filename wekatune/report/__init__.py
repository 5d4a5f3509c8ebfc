"""Tables, statistics, charts and the page. Reads results and never fits."""
