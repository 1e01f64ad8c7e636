"""The experiments of Mukherjee and Seelamantula on learning transforms."""
