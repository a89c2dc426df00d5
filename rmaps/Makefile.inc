EXTRA_DIST += rmaps/display.h rmaps/host.h rmaps/options.h rmaps/placement.h rmaps/policy.h rmaps/request.h
