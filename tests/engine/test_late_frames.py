"""A frame's page takes over the window of the blank one before it, and must get its agent all the same."""

import shutil
from urllib.parse import urlencode

import pytest

from tests.helpers.project import SHELL

PAGE = """<p>Draft</p><button onclick="const frame = document.createElement('iframe');
frame.src = '/answer?wait=400&body_wait=400&body=<h1>Story</h1>'; document.body.append(frame)">Preview</button>"""


@pytest.fixture(params=[None, SHELL])
def aite_chrome(request, aite_chrome):
    return shutil.which(request.param or aite_chrome)


@pytest.mark.usefixtures("aite_chrome")
def test_a_frame_that_was_read_while_blank_is_searched_once_its_body_comes(aite, site):
    aite.do('goto "${url}"', 'click text:"Preview"', url=f"{site}/answer?{urlencode({'body': PAGE})}")
    aite.do('verify text:"Draft"', 'verify role:heading name:"Story" in css:iframe')
