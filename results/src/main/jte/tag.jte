@param dev.shakedown.results.summary.Verdict verdict
@if(verdict != null)<span class="tag ${verdict.toString()}">${verdict.toString()}</span>@endif
