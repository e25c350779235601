"""Are careless annotators flagged, and careful ones left alone?"""
