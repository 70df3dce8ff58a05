"""Showing one of the lab's pages in a notebook."""

import html


def frame(page: str, title: str) -> str:
    """A frame keeps the page's styles and scripts apart from the notebook's."""
    # Without a base of its own, a link within the page would load the notebook's address into the frame.
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    look = "width: 100%; height: 48em; border: 0"
    return f'<iframe title="{title}" sandbox="allow-scripts" style="{look}" srcdoc="{html.escape(page)}"></iframe>'
