"""Finding things on a page the way a user of a screen reader would."""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def rows(page, table):
    return page.get_by_role("table", name=table, exact=True).locator("tbody tr")


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def drop(page, **files):
    page.get_by_label("Graph files").set_input_files(
        [
            {"name": f"{name}.tsv", "mimeType": "text/plain", "buffer": text.encode()}
            for name, text in files.items()
        ]
    )
