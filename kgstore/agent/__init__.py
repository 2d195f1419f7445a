"""The table of tools that agents and programs call. The MCP server and the JSON API are made from it."""
