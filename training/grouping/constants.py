"""The numbers that shape the groups. docs/learning.md explains the steps.

One set serves every project. Numbers that only bound time or memory stay beside their code.
"""

# The embedding
WHITENING = 0.3  # the power of each axis's variance that is divided out
SHRINKAGE = 0.25  # of the scatter within groups, towards a sphere
NEIGHBOURS = 8
SMOOTHED_OVER, SMOOTHING = 3, 0.5  # an image leans this much towards so many neighbours

# Appearance before any answer. Cosines are shares of the usual one to a nearest neighbour.
USUAL_COHESION = 0.75  # within a group
USUAL_CUT = 0.6  # between two sets that are as likely to be one as not
LEAST_TO_JOIN = 0.15  # without an answer, whatever the weights have come to be
# Of a constant, the cosine, the cosine over the sets' cohesion, their sizes, and a lead on others.
USUAL_WEIGHTS = (0.0, 2.0, 8.0, 0.0, 0.0, 8.0)
FIRMNESS = (0.3, 0.1, 0.1, 4.0, 4.0, 0.1)  # the precision of each weight's prior

# Log odds
LEAST_ERROR = 0.005  # of anybody but a reviewer who rules
RULED = 30.0  # a ruling or a name, which appearance never overrules
KEPT = 10.0  # that a reviewer left an image in the group that they changed
FIRST_VETO = 3.0  # the most that appearance counts against an answer, until many have tested it

# The plan
LEAN = 3  # the power of a mistake's chance in a question's worth
LEAST_DOUBT = 0.02  # for one image. A larger set is asked about at a lower chance.
DISPUTED = 0.25  # the least doubt where the groups go against an answer
