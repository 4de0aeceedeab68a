@import dev.shakedown.results.chart.ChartSet
@param ChartSet gallery
@for(String problem : gallery.problems())
  <p class="note">${problem}</p>
@endfor
<div class="charts">
  @for(var picture : gallery.pictures())
    <%-- Whatever drew the SVG has escaped all text in it. --%>
    <figure>$unsafe{picture.svg()}</figure>
  @endfor
</div>
