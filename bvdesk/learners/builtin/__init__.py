"""The learners that come with bvdesk, one in each module."""
