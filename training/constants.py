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

# What an image's appearance says of its class
PASSES = 3  # of EM between appearance and the answers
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

# The goal for the labels
LOOKALIKE_CLASSES = 5  # a wrong name is taken to fall on one of so many classes
USUAL_MISSES = 3.0  # as if blind samples had already borne out so many foretold errors
MENDED = 0.8  # the share of a label's doubt that one question removes
WORTHWHILE = 0.1  # mending goes on while it saves this share of the time that is left
HELD_OUT_WAITS = 1.0  # until the pool's errors are this multiple of those that the goal allows
NAMING_SHARE = 0.25  # of questions, at least, while a class with labels has no named image
SPREAD = (
    1.5  # for the forecast: errors fall as this power of the answers, as each teaches the model
)
NEIGHBOUR_WEIGHT, NEIGHBOUR_SHARPNESS = 0.5, 20  # of the pool's say in a held-out image's class
RARE_SLACK = 5  # no class should lose more than this multiple of the share that the goal allows
