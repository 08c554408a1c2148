# The training mean
{}
