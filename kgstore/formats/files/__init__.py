"""Lists the files of folders, zips and streams, and reads them as text, lines or JSON."""
