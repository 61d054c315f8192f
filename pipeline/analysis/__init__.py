"""What results show, worked out without drawing: views, findings, and the numbers in charts."""
