"""The role names that `role:` accepts."""

_ARIA = """
alert alertdialog application article banner blockquote button caption cell checkbox code columnheader combobox
comment complementary contentinfo definition deletion dialog document emphasis feed figure form generic grid gridcell
group heading image insertion link list listbox listitem log main mark marquee math menu menubar menuitem
menuitemcheckbox menuitemradio meter navigation none note option paragraph progressbar radio radiogroup region row
rowgroup rowheader scrollbar search searchbox sectionfooter sectionheader separator slider spinbutton status strong
subscript suggestion superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree
treegrid treeitem
"""
_GRAPHICS = "document object symbol"
_PUBLISHING = """
abstract acknowledgments afterword appendix backlink biblioentry bibliography biblioref chapter colophon conclusion
cover credit credits dedication endnote endnotes epigraph epilogue errata example footnote foreword glossary glossref
index introduction noteref notice pagebreak pagefooter pageheader pagelist part preface prologue pullquote qna subtitle
tip toc
"""

ROLES = frozenset(
    [
        *_ARIA.split(),
        *(f"graphics-{name}" for name in _GRAPHICS.split()),
        *(f"doc-{name}" for name in _PUBLISHING.split()),
    ]
)
ROLE_SYNONYMS = {"img": "image", "presentation": "none", "directory": "list"}
