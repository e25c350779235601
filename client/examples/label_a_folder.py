"""From a folder of images, and a table that names a few of them, to a class for every image.

SAMEKIND_TOKEN=… python label_a_folder.py http://127.0.0.1:8000 PHOTOS KNOWN.csv OUT
"""

import os
import sys
from collections import Counter

from samekind_client import Client

url, photos, known, out = sys.argv[1:]
project = Client(url, os.environ["SAMEKIND_TOKEN"]).create_project("My photos")
print(project.add_images(photos)["added"], "images added")
print(project.add_answers(known)["added"], "answers added")
project.wait()  # People could annotate meanwhile. With a goal: project.wait("certified")
print(Counter(row["class"] for row in project.labels()))
print("Written to", project.export(out, "labels"))
