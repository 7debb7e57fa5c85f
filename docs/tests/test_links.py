from urllib.parse import unquote, urlsplit

from pages import PAGES, ROOT, find_anchors, find_links, parametrize_by_page


def resolve_links(page):
    """Returns the file and the anchor of each relative link in `page`."""
    urls = (urlsplit(link) for link in find_links(page))
    return [
        ((page.parent / unquote(url.path)).resolve() if url.path else page, url.fragment)
        for url in urls
        if not url.scheme
    ]


@parametrize_by_page()
def test_every_link_target_exists(page):
    broken_links = [
        f"{file}#{anchor}"
        for file, anchor in resolve_links(page)
        if not (file.is_relative_to(ROOT) and file.exists()) or (anchor and anchor not in find_anchors(file))
    ]
    assert broken_links == []


def test_every_page_is_reachable_from_the_readme():
    reachable_pages = [ROOT / "README.md"]
    for page in reachable_pages:
        reachable_pages += {file for file, _ in resolve_links(page) if file in PAGES} - set(reachable_pages)
    assert sorted(reachable_pages) == sorted(PAGES)
