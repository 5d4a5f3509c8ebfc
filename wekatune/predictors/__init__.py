"""What gives class probabilities for rows, whatever fitted it. Nothing here touches Java."""
