"""The stages that compare ways to score an in-frame indel, and train the one that ships."""
