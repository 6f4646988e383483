"""What a project declares, checked, and what SQL has to build from it. Nothing here needs dbt."""
