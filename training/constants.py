"""The numbers that shape what is learned and asked. docs/learning.md explains the steps.

One set serves every project. They were chosen on training images, never on test images, and
`benchmarks.savings.ablation` shows what the rules behind them are worth. Numbers that only bound
time or memory stay beside their code.
"""

# Trust in answers
USUAL_ERROR = 0.03  # where the learner's estimate of a person's error rate starts
USUAL_WEIGHT = 15  # as if a newcomer had given this many answers at the usual rate
UNJUDGED_ERROR = 0.05  # the more cautious figure that people are shown until a model has judged
RULING_ERROR = 0.001  # of a reviewer's ruling
TRUSTED = 0.75  # an answer less likely right than this is disputed, and still counts
DOUBT = 0.5  # one more likely wrong than this no longer teaches the model

# From the body's features to the learner's
WHITENING = 0.2  # the power of each axis's variance that is divided out; 0.5 would be all of it
SHARPNESS = 1.5  # of the Gaussian kernel
DIMENSIONS = 384
NEIGHBOURS = 10

# What an image's looks say of its class
PASSES = 3  # of EM between the looks and the answers
RIDGE = 0.7  # the linear view's penalty
DECAY = 0.9  # of an answer's reach, for each step from neighbour to neighbour
# Of the linear view, the neighbour view, the classes' frequency and their names, to begin with.
USUAL_WEIGHTS = (6.0, 0.5, 0.5, 0.7)

# Class names
NEAR_MISS = 0.07  # a label is foretold if it is among this share of the names, the best ones
LEAST_CHANCE = 0.25  # that the names foretell most labels; below it they are set aside
NAME_WEIGHT = 2.0  # in examples, for what a class's images are guessed to be
STAND_INS, STAND_IN_WEIGHT = 10, 4.0  # images for each class, and their worth in examples
MOST_BIAS = 1.5  # towards equal classes, in log odds; more would hand common images to rare classes

# Uneven and unnamed classes
LEAST_SHARE, LEAST_RATIO = 0.4, 3  # a dominant class's, of all images and to the others' mean
REBALANCING = 0.5  # the share of its advantage that the head gives back to the rest
DENIALS = 3  # a new class differs from this many known ones, its nearest among them
ESTABLISHED = 3  # two groups of this size are not merged on the word of one answer

# The projection and the head
SHRINKAGE = 0.5  # of the scatter within classes, towards a sphere
PENALTY = 0.015  # the head's, times the root of the examples for each class
UNANSWERED_WEIGHT = 0.5  # of the model's own guesses, beside answered images

# The plan
SURE = 0.9  # the belief at which an image that the answers have placed is left alone
SAFE_GUESS = 0.7  # the expected share of "same" above which a likely "different" comes next
LEAN = 0.4  # towards likely matches: "different" often needs a second question
CLASS_SPREAD = 0.25  # how much each question about a class discounts the next
MERGE_SHARE = 0.25  # of questions, while two groups may be one class
# A comparison puts right about PACE / (comparisons + HEAD_START a class) of the wrong labels.
PACE, HEAD_START = 5.0, 2.0
FIRST_LABELS = 4  # are asked at once, as they show whether any of the names can be trusted
