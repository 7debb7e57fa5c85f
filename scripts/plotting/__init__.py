"""Plots segkit's benchmark results. `scripts/plot` installs the dependencies and runs this package.

`program` loads results files as the `Case` objects of `results`. `plot_selection` selects the plots that the
cases support; `curves`, `heat_map` and `winner_map` draw them; `output_directory` writes them with the HTML
page of `page`. `readme_summary` and `lessons` generate the tables and plots of the README and the lessons.
"""
