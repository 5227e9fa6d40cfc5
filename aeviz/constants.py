"""The numbers that Python and the browser must agree on. The catalog hands them to the browser."""

# Pictures and uploads
DIGIT_SIDE, DIGIT_BOX, DIGIT_STROKE = 28, 20, 2.4  # pixels, as in MNIST
TEST_DIGITS, FIRST_DIGIT = 200, 90  # how many the app offers, and the one that it opens with
MAX_IMAGE_BYTES = 64 * 2**20
PHOTO_SIDE = 1280  # to which the browser shrinks a photo
SPATIAL_SIDE = 256  # of a photo on the Photos page

# Models
LOG_VARIANCE_RANGE = (-40.0, 20.0)  # it holds the −30..20 of diffusers, also after scaling, and exp() of it is finite
MAX_LATENTS = 2**20  # numbers in one flat code; Flux has 262,144 at 1,024 pixels
MAX_MAPPED_LATENTS = 128  # longer codes are not stored
MAP_POINTS = 2_000  # test codes that are stored, of data without true factors
MAX_ROWS = 64  # in one request to a model on the server
MIN_GROUP = 5  # the mean of fewer images, or of their codes, is too like one of them to be given away
LINEAR_REACH = 3.0  # of a manifold's linear grid

# Scores
MIN_SCORED, SCORED_POINTS = 100, 10_000  # images, for a score against true factors
BINS = 20
MAX_LEVELS = 64  # a factor with no more distinct values than this is discrete, and keeps them as its bins
ACTIVE_VARIANCE = 0.01
MIN_DIAGNOSED = 20  # images: how little the codes of fewer vary says nothing of the model
MOVED_FRACTION = 0.2  # of its range, by which a factor must change to count as moved
SWEEP = (0.05, 0.95)  # the quantiles between which a latent is swept
READ_SIDE = 24  # to which a picture is reduced before its factors are read

# A run from the Train page
MAX_RUN_LATENTS, MAX_RUN_BETA, MAX_RUN_STEPS, MAX_SEED = 1000, 1000, 20_000, 2**32 - 1
