"""Jobs on third-party pages or on a user's HTML files: click a text, a field or an icon, or fill in a form."""
