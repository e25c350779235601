"""From a user's table to answers about known images. Nothing here touches the database."""
