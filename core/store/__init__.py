"""What is kept on disk: a review's folder, its journal, a batch's record and the register's index."""
