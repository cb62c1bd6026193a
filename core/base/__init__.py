"""What every folder needs: errors, progress, wording, typed values and safe writing."""
