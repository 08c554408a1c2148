# Multiple linear regression
{}
