"""The stored names of glm."""

HOMES = {
    "glm.Control": "models.generalized.control:Control",
    "glm.Family": "models.generalized.families:GeneralizedFamily",
    "glm.GeneralizedFit": "models.generalized.fit:GeneralizedFit",
    "glm.Settings": "models.generalized.fit:GeneralizedSettings",
    "glm.Response": "models.generalized.laws:Response",
    "glm.GeneralizedPrediction": "models.generalized.prediction:GeneralizedPrediction",
    "glm.GeneralizedSummary": "models.generalized.summaries:GeneralizedSummary",
}

FORMER = {
    "models.generalized.families:Family": HOMES["glm.Family"],
    "models.generalized.fit:Settings": HOMES["glm.Settings"],
}
