"""A field linguist's sheet: filling its blanks, checking its forms, and choosing what to elicit."""
