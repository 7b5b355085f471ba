"""The experiments of Gonsior et al. 2020, on any corpus. Section and equation numbers are the paper's."""
