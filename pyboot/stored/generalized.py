"""The stored names of glm."""

HOMES = {
    "glm.Control": "models.generalized.control:Control",
    "glm.Family": "models.generalized.families:Family",
    "glm.GeneralizedFit": "models.generalized.fit:GeneralizedFit",
    "glm.Settings": "models.generalized.fit:Settings",
    "glm.Response": "models.generalized.laws:Response",
    "glm.GeneralizedPrediction": "models.generalized.prediction:GeneralizedPrediction",
    "glm.GeneralizedSummary": "models.generalized.summaries:GeneralizedSummary",
}
