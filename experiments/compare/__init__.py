"""Every strategy and two general solvers, side by side: runtime against exact accuracy."""
