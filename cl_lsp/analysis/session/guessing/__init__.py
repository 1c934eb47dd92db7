"""Working out how a kernel file is built where no host says so. A guess counts only if it compiles better."""
