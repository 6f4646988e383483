"""report.html: one page that says whether to use each task's scores, and why."""
