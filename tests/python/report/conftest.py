from report.browsing import browser  # noqa: F401
